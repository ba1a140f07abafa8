"""The numbers that steer `repair` and `check`. None can change an optimum, only the time that it takes."""

# The portfolio. A gap is counted in links of the usual weight.
TRACTABLE_PART = 0.9  # of the labels, above which a block on a time line suits hitting sets and not OLL
IHS_MINOR_SHARE = 0.005  # where the block suits OLL; otherwise 1
OLL_MINOR_SHARE = 0.1  # where the block suits hitting sets; otherwise 1
OLL_WIDE_GAP = 6  # above which OLL is not expected to close it
OLL_WIDE_GAP_FACTOR = 0.02  # of its share, at such a gap
OLL_MANY_WEIGHTS = 20  # distinct weights, above which OLL slows as its bound grows
OLL_SLOW_BOUND = 12  # in links of the usual weight, above which such a block suits hitting sets
ANNEALING_SHARE_BESIDE_OLL = 0.3  # where the block suits OLL
ANNEALING_SHARE_BESIDE_IHS = 0.1  # where the block suits hitting sets
ANNEALING_MAJOR_SHARE = 3.0  # on a block of many links with a wide gap
ANNEALING_MANY_LINKS = 5000  # in such a block
ANNEALING_WIDE_GAP = 50  # in such a block
IHS_DELAY = 100_000  # work that it counts as having done at the start
ANNEALING_DELAY = 300_000  # the same, where most labels are tractable
OLL_DELAY = 1_000_000  # the same
SEARCH_TIME = 0.92  # the part of the time limit after which an unproven repair turns to putting links back

# Annealing over timelines. HOT is a part of the median weight, and COLD a part of the lightest.
TIMELINE_SWEEPS = 30  # in the first cooling
TIMELINE_GROWTH = 0.25  # each later cooling is longer by this part
LIGHT_LOSS = 0.04  # the part of the weight that a repair drops, below which the light schedule is used
LIGHT_HOT = 0.1  # its first temperature
LIGHT_COLD = 0.05  # its last temperature
LIGHT_MEMORY = 8  # the moves for which a broken link's raised weight lasts
MEDIUM_HOT = 0.3  # the first temperature of every second cooling, and of all at a medium loss
MEDIUM_COLD = 0.18  # their last temperature
MEDIUM_MEMORY = 1  # as LIGHT_MEMORY
HEAVY_LOSS = 0.085  # from which the heavy schedule is used, which raises no weights
HEAVY_HOT = 0.5  # its first temperature
HEAVY_COLD = 0.36  # its last temperature
MAX_URGENCY = 5  # a broken link's weight rises to this many times its own
LARGE_NODES = 200  # above which every cooling follows the large schedule
LARGE_HOT = 0.55  # its first temperature
LARGE_COLD = 0.2052766  # its last temperature at LARGE_NODES
LARGE_COLD_POWER = 0.2  # which falls with this power of the number of nodes
LARGE_GROWTH = 0.5  # as TIMELINE_GROWTH

# Annealing over scenarios. Temperatures are parts of the median weight.
SCENARIO_SWEEPS = 100  # in the first cooling
SCENARIO_GROWTH = 0.5  # each later cooling is longer by this part
SCENARIO_HOT = 0.3  # the first temperature
SCENARIO_COLD = 0.1  # the last temperature
SCENARIO_REDRAWN = 4  # a move draws fewer than this many links afresh, and keeps the others where it can

# The two clause-learning solvers.
CLOSURE_DECAY = 0.99  # of VSIDS activities at each conflict
CLOSURE_LUBY_UNIT = 100  # conflicts in the shortest run between restarts
CLOSURE_FIRST_CLAUSES = 2000  # learnt before the first are forgotten
CLOSURE_WINDOW = 1000  # links that compete for a decision, so that it stays cheap in a large network
ORDER_DECAY = 0.95  # of VSIDS activities at each conflict
ORDER_RESTART_MARGIN = 1.1  # restart once the recent LBD is this many times the usual one
ORDER_RESTART_GAP = 30  # and more than this many conflicts have passed
ORDER_FIRST_CLAUSES = 2000  # learnt before the first are forgotten, and the least between later times
ORDER_KEPT_LBD = 2  # clauses up to this LBD are never forgotten

# First repairs, putting back, conflicts and inference.
FOREST_BELOW = 0.9  # links kept for each node, below which a spanning forest is tried as a first repair
PUT_BACK_FAILURES = 12  # in a row, after which links are tried singly and not by halves
LONG_CONFLICT = 16  # links, above which a conflict is cut into paths that one test each settles
MAX_GROWN_PATHS = 1000  # in a core that is grown, at a test for each; a longer one is used as it is
CHEAP_MINIMISING = 400_000_000  # work above which `check` minimises conflicts only if asked to
FEW_PAIRS = 20  # up to which `infer` searches without asking whether closure is enough
MAX_LISTED_REPAIRS = 200  # optimal repairs that `infer` takes one by one; with more it goes by pair

# Explaining. Its seconds are counted work, at an effort of 1.
EXPLAINING_SECONDS = 0.4  # for any network
EXPLAINING_SECONDS_PER_LINK = 0.001  # on top of that
MAX_EXPLAINING_SECONDS = 5.0  # in all
REASONS_SHARE = 0.5  # of the budget, for conflicts
RELABELLING_SHARE = 0.5  # of what is then left, for new labels; marks get the rest
CYCLES_SHARE = 0.7  # of a budget for conflicts, for short cycles
MEASURING_EFFORT = 3  # of `measure`, against 1 for `repair`
