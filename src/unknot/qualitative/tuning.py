"""The numbers that steer `repair` and `check`. None can change an optimum, only the time that it takes.

In brackets is what `benchmarks/tuning.py` measures: the time with a third of the value and with three times
it, against the value as it is, and on how many runs. Differences below a tenth are noise.
"""

# The portfolio. A gap is counted in links of the usual weight.
ANNEALING_SHARE = 0.15  # [0.98 0.99 on 12] against 1 for hitting sets and OLL together
ANNEALING_MAJOR_SHARE = 3.0  # [1.00 1.08 on 1] on a block of many links with a wide gap
ANNEALING_MANY_LINKS = 5000  # [0.98 0.99 on 13] in such a block
ANNEALING_WIDE_GAP = 50  # [1.00 1.00 on 1] in such a block
# The part of the time limit after which an unproven repair turns to putting links back.
SEARCH_TIME = 0.92  # [1.12 0.99 on 14]

# Annealing over timelines. HOT is a part of the median weight, and COLD a part of the lightest.
TIMELINE_SWEEPS = 30  # [0.98 1.00 on 8] in the first cooling
TIMELINE_GROWTH = 0.25  # [1.00 1.00 on 4] each later cooling is longer by this part
# The part of the weight that a repair drops, below which the light schedule is used.
LIGHT_LOSS = 0.04  # [0.99 1.00 on 4]
LIGHT_HOT = 0.1  # [1.00 1.00 on 3] its first temperature
LIGHT_COLD = 0.05  # [1.00 0.99 on 3] its last temperature
LIGHT_MEMORY = 8  # [1.01 1.00 on 3] the moves for which a broken link's raised weight lasts
# The first temperature of every second cooling, and of all at a medium loss.
MEDIUM_HOT = 0.3  # [0.99 1.01 on 4]
MEDIUM_COLD = 0.18  # [1.00 1.00 on 4] their last temperature
MEDIUM_MEMORY = 1  # [1.00 1.00 on 4] as LIGHT_MEMORY
HEAVY_LOSS = 0.085  # [1.00 1.00 on 4] from which the heavy schedule is used, which raises no weights
HEAVY_HOT = 0.5  # [1.00 1.00 on 4] its first temperature
HEAVY_COLD = 0.36  # [1.00 1.00 on 4] its last temperature
MAX_URGENCY = 5  # [1.02 1.01 on 8] a broken link's weight rises to this many times its own
LARGE_NODES = 200  # [0.98 0.97 on 8] above which every cooling follows the large schedule
LARGE_HOT = 0.55  # [0.81 0.93 on 4] its first temperature
LARGE_COLD = 0.2052766  # [0.99 0.97 on 4] its last temperature at LARGE_NODES
LARGE_COLD_POWER = 0.2  # [0.99 1.01 on 4] which falls with this power of the number of nodes
LARGE_GROWTH = 0.5  # [1.03 1.02 on 4] as TIMELINE_GROWTH

# Annealing over scenarios. Temperatures are parts of the median weight.
SCENARIO_SWEEPS = 100  # [0.97 1.05 on 3] in the first cooling
SCENARIO_GROWTH = 0.5  # [1.05 1.05 on 3] each later cooling is longer by this part
SCENARIO_HOT = 0.3  # [0.95 1.05 on 3] the first temperature
SCENARIO_COLD = 0.1  # [1.06 1.04 on 3] the last temperature
# A move draws fewer than this many links afresh, and keeps the others where it can.
SCENARIO_REDRAWN = 4  # [0.98 1.02 on 3]

# Networks with numbers, set by hand on `benchmarks/plans.py` and not yet swept.
# Local search makes a sweep at each of these parts of the median weight in turn.
PLACING_COOLING = (0.0, 0.0, 0.5, 0.4, 0.3, 0.25, 0.2, 0.15, 0.1, 0.05)
PLACING_PATIENCE = 600  # arcs that it looks at to make room for one
CYCLE_PATIENCE = 10_000  # the same, in the first passes of hitting sets, and while they are dear
FIRST_PASS_WORK = 4000  # for each link, after which the first repair is left to local search
# The log odds of hitting sets against core-guided search: with no disjunction, and their fall with all.
METRIC_ODDS = 3.0
METRIC_ODDS_FALL = 10.0
PLACING_SHARE = 0.03  # with no disjunction; with all, it is ANNEALING_SHARE more
STRETCH_PATIENCE = 15_000  # work for each arc, after which `--stretch` asks HiGHS for the flow
MAX_STRETCHED_REPAIRS = 200  # ways to drop links that `--stretch` compares
CHEAP_CYCLE = 5000  # links, below which `check` minimises a conflict without being asked to
MAX_SHORTENED = 40  # links near a dropped one, up to which a conflict is proven to be the shortest

# The closure solver.
CLOSURE_DECAY = 0.99  # [0.99 1.00 on 7] of VSIDS activities at each conflict
CLOSURE_LUBY_UNIT = 100  # [1.00 1.00 on 7] conflicts in the shortest run between restarts
CLOSURE_FIRST_CLAUSES = 2000  # [1.00 1.00 on 7] learnt before the first are forgotten
# Links that compete for a decision, so that it stays cheap in a large network.
CLOSURE_WINDOW = 1000  # [1.00 1.00 on 7]

# First repairs, putting back, conflicts and inference.
# Links kept for each node, below which a spanning forest is tried as a first repair.
FOREST_BELOW = 0.9  # [0.99 0.99 on 11]
PUT_BACK_FAILURES = 12  # [1.00 0.96 on 4] in a row, after which links are tried singly and not by halves
# Links, above which a conflict is cut into paths that one test each settles.
LONG_CONFLICT = 16  # [1.01 0.99 on 6]
# In a core that is grown, at a test for each; a longer one is used as it is.
MAX_GROWN_PATHS = 1000  # [1.00 1.00 on 4]
CHEAP_MINIMISING = 400_000_000  # [not reached] work above which `check` minimises conflicts only if asked to
FEW_PAIRS = 20  # [not reached] up to which `infer` searches without asking whether closure is enough
# Optimal repairs that `infer` takes one by one; with more it goes by pair.
MAX_LISTED_REPAIRS = 200  # [not reached]

# Budgets for explaining, which buy detail and not speed. Seconds are counted work, at an effort of 1.
EXPLAINING_SECONDS = 0.4  # for any network
EXPLAINING_SECONDS_PER_LINK = 0.001  # on top of that
MAX_EXPLAINING_SECONDS = 5.0  # in all
REASONS_SHARE = 0.5  # of the budget, for conflicts
RELABELLING_SHARE = 0.5  # of what is then left, for new labels; marks get the rest
CYCLES_SHARE = 0.7  # of a budget for conflicts, for short cycles
MEASURING_EFFORT = 3  # of `measure`, against 1 for `repair`
