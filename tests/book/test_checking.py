"""What `om.exercise` makes of answers that go wrong in ways common to all exercises."""

import os
import subprocess
import sys

import numpy as np
import pytest

import omdp_lib as om

NAME = "online_learning.hedge_laws"


def test_an_answer_may_overwrite_its_arguments():
    def in_place(rewards, eta):
        rewards[1:] = rewards.cumsum(0)[:-1]
        rewards[0] = 0
        weights = np.exp(eta * (rewards - rewards.max(axis=1, keepdims=True)))
        return weights / weights.sum(axis=1, keepdims=True)

    assert om.exercise(NAME, in_place).state == "passed"


@pytest.mark.parametrize(
    ("answer", "words"),
    [
        (lambda rewards, eta: None, "Is “return” missing?"),
        (lambda rewards, eta: "laws", "is 'laws', but it should be [[0.5, 0.5]"),
        (lambda rewards, eta: rewards.T, "has shape (2, 3), but it should have shape (3, 2)"),
        (lambda rewards, eta: np.nan * rewards, "nan"),
        (lambda rewards: rewards, "TypeError"),
        (lambda rewards, eta: rewards.summ(), "rewards.summ()"),
    ],
)
def test_a_wrong_answer_is_explained_and_raises_nothing(answer, words):
    verdict = om.exercise(NAME, answer)
    assert verdict.state == "failed" and words in repr(verdict)


def test_a_forbidden_call_is_found_under_any_name_and_a_namesake_is_not():
    def softmax(scores, axis):
        return np.exp(scores - np.logaddexp.reduce(scores, axis, keepdims=True))

    def hedge_by(helper):
        return lambda rewards, eta: helper(eta * (rewards.cumsum(0) - rewards), 1)

    assert om.exercise(NAME, hedge_by(softmax)).state == "passed"
    findings = om.exercise(NAME, hedge_by(om.softmax)).findings
    assert [f.wants for f in findings if f.state != "passed"] == ["Does without om.softmax."]


def test_a_notebook_shows_a_verdict_once_whatever_follows_it(tmp_path):
    check = f"om.exercise({NAME!r}, f)"
    times = {
        "import omdp_lib as om\ndef f(r, eta): raise NotImplementedError": 0,
        check: 1,
        f"{check}\nprint('after')": 1,
        f"%pwd\n{check}\nx = 1": 1,
        f"kept = {check}\nprint('after')": 0,
        f"{check}.state\nprint('after')": 0,
    }
    script = (
        "from IPython.core.interactiveshell import InteractiveShell\n"
        f"for cell in {list(times)}:\n"
        "    InteractiveShell.instance().run_cell(cell).raise_error()\n"
        "    print(end='@')"
    )
    environment = os.environ | {"IPYTHONDIR": str(tmp_path), "PYTHONUTF8": "1"}
    shown = subprocess.check_output([sys.executable, "-c", script], env=environment)
    assert [cell.count(b"Not yet") for cell in shown.split(b"@")[:-1]] == list(times.values())


def test_an_error_stays_text_in_a_notebook():
    def answer(rewards, eta):
        raise ValueError("<" + "script>")

    html = om.exercise(NAME, answer)._repr_html_()
    assert "&lt;script&gt;" in html and "<" + "script>" not in html


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("nowhere.hedge_laws", len), "the chapter in .* one of .*'online_learning'"),
        (("online_learning.by_hand", len), "the exercise in .* one of .*'hedge_laws'"),
        ((NAME,), "got 0 answers"),
    ],
)
def test_a_wrong_call_names_its_cause(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        om.exercise(*arguments)
