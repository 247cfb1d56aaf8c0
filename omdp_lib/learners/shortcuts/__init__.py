"""Ways to play many rounds at once, with the results of the learners' own rules."""

from omdp_lib.learners.shortcuts import dartboard as dartboard
from omdp_lib.learners.shortcuts import fixed as fixed
from omdp_lib.learners.shortcuts import lazy_leader as lazy_leader
from omdp_lib.learners.shortcuts import oreps as oreps
from omdp_lib.learners.shortcuts import per_state as per_state
from omdp_lib.learners.shortcuts import random_walk as random_walk
from omdp_lib.learners.shortcuts import ucrl2 as ucrl2
