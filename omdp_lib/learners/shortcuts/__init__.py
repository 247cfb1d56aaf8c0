"""Ways to play many rounds at once, with the results of the learners' own rules."""

from omdp_lib.learners.shortcuts import fixed as fixed
from omdp_lib.learners.shortcuts import oreps as oreps
from omdp_lib.learners.shortcuts import per_state as per_state
from omdp_lib.learners.shortcuts import ucrl2 as ucrl2
