/** CodeMirror, set up for Python. This is a bundle of its own, fetched when an editor is wanted. */

import { defaultKeymap, history, historyKeymap, isolateHistory, undo } from "@codemirror/commands";
import { pythonLanguage } from "@codemirror/lang-python";
import * as language from "@codemirror/language";
import { EditorState, StateEffect, StateField } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { classHighlighter } from "@lezer/highlight";

export interface Options {
  parent: HTMLElement;
  code: string;
  label: string;
  /** The id of the element that explains the keys. */
  help: string;
  changed(code: string): void;
  run(): void;
}

const markAt = StateEffect.define<number | null>();
const FAULT = Decoration.line({ class: "omdp-fault" });

/** The line that raised. Any edit clears it, since it may then be innocent. */
const fault = StateField.define({
  create: () => Decoration.none,
  update(marks, { effects, docChanged }) {
    const effect = effects.find((effect) => effect.is(markAt));
    if (!effect) return docChanged ? Decoration.none : marks;
    return effect.value === null ? Decoration.none : Decoration.set(FAULT.range(effect.value));
  },
  provide: (field) => EditorView.decorations.from(field),
});

export class Editor {
  private readonly view: EditorView;

  constructor({ parent, code, label, help, changed, run }: Options) {
    const runKeys = ["Mod-Enter", "Ctrl-Enter", "Shift-Enter"];
    this.view = new EditorView({
      parent,
      doc: code,
      extensions: [
        // Tab is left unbound, so that it moves the focus as it does everywhere else.
        keymap.of(runKeys.map((key) => ({ key, run: () => (run(), true) }))),
        keymap.of([...defaultKeymap, ...historyKeymap]),
        history(),
        lineNumbers(),
        highlightSpecialChars(),
        pythonLanguage,
        language.syntaxHighlighting(classHighlighter),
        language.bracketMatching(),
        language.indentOnInput(),
        language.indentUnit.of("    "),
        EditorState.tabSize.of(4),
        fault,
        EditorView.contentAttributes.of({
          "aria-label": label,
          "aria-describedby": help,
          tabindex: "0",
        }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (docChanged) changed(state.doc.toString());
        }),
      ],
    });
    // Sphinx takes "/" for its search box from anything that is not a form's field.
    this.view.dom.addEventListener("keydown", (event) => event.stopPropagation());
  }

  /** Put `code` in place of any other text, as one step that can be undone. */
  show(code: string): void {
    if (code === this.view.state.doc.toString()) return;
    const changes = { from: 0, to: this.view.state.doc.length, insert: code };
    this.view.dispatch({ changes, annotations: isolateHistory.of("full") });
  }

  /** Mark a line, counted from 1, or none. Only the editor scrolls to it, never the page. */
  mark(line?: number | null): void {
    const { view } = this;
    const { doc } = view.state;
    const at = line ? doc.line(Math.min(line, doc.lines)).from : null;
    view.dispatch({ effects: markAt.of(at) });
    if (at === null) return;
    const { top, bottom } = view.lineBlockAt(at);
    const { scrollTop, clientHeight } = view.scrollDOM;
    if (top < scrollTop || bottom > scrollTop + clientHeight) {
      view.scrollDOM.scrollTop = top - clientHeight / 2;
    }
  }

  undo(): void {
    undo(this.view);
  }

  focus(): void {
    this.view.focus();
  }
}
