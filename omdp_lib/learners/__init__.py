"""The algorithms: a folder for each setting, a file for each, with its tuning and its bound."""

from omdp_lib.learners import shortcuts as shortcuts
