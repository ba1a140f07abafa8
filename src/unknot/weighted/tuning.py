"""The numbers that steer `solve`. None of them can change an optimum, only the time that it takes."""

WARM_UP = 300_000  # work of annealing before any other engine
LOCAL_SHARE = 0.06  # of LNS, and twice that of annealing, against 1 for branch and bound
LONG_SEARCH = 500_000_000  # work after which a wide gap gives local search a full share
OLL_SHARE = 0.3  # where all variables are Boolean
AND_OR_FIRST_SHARE = 50.0  # until the width is known, in a sparse graph of middling size
AND_OR_USUAL_SHARE = 0.5  # until the width is known, in any other graph
AND_OR_WIDE_SHARE = 0.03  # once the width is known to be large
NARROW_SEARCH_SHARE = 0.05  # of branch and bound, once the width is known to be small
NARROW_BITS = 48  # log2 of the cells of exact elimination, below which a width is small
AND_OR_FIRST_WORK = 3_000_000  # for its first round; each later one gets four times more
TRIE_SAVING = 64  # a wide table becomes a trie if that has this many times fewer cells
ROOT_PATIENCE = 50  # the root sweeps on while, at its pace, this many more would close the gap
NODE_PATIENCE = 4.0  # the same at any other node
SPLIT_ABOVE = 10  # values above which a smooth domain is halved
PROBE_WORK = 1_000_000  # the least for one depth-first probe
LNS_WORK = 3_000_000  # for one neighbourhood
ANNEALING_HOT = 0.5  # the first temperature, as a part of a large cost
ANNEALING_COLD = 0.2  # the last temperature, as a part of a small cost
ANNEALING_SWEEPS = 100  # in the first cooling; each later one is half as long again
MAX_ELIMINATED_DOMAIN = 64  # presolve leaves larger ones between two neighbours alone
IHS_ANNEALING_SHARE = 0.15  # against 1 for hitting sets
IHS_MERGED_CELLS = 500  # in a sum of tables that becomes one component
