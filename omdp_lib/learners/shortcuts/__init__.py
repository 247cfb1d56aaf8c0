"""Ways to play many rounds at once, with the results of the learners' own rules."""

from omdp_lib.learners.shortcuts import ucrl2 as ucrl2
