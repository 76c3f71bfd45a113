"""The kernels that Python calls. Each is compiled, along with all that it calls."""

from plaintree.kernels import (
    batch_counts,
    budget,
    choose,
    coding,
    grouping,
    grow,
    halvings,
    partition,
    raising,
    ranked,
    recount,
    refine,
    route,
    route_fast,
    shape,
    sorting,
)
from plaintree.kernels.engine import compiled

bin_values = compiled(batch_counts.bin_values)
fill_places = compiled(batch_counts.fill_places)
reach_nodes = compiled(batch_counts.reach_nodes)
weigh_entries = compiled(batch_counts.weigh_entries)
fill_risks = compiled(budget.fill_risks)
spend_leaves = compiled(budget.spend_leaves)
group_by_node = compiled(grouping.group_by_node)
advance = compiled(grow.advance)
best_gain = compiled(choose.best_gain)
fill_lookup = compiled(partition.fill_lookup)
prune_subtree = compiled(raising.prune_subtree)
score_nodes = compiled(recount.score_nodes)
tally_found = compiled(recount.tally_found)
walk_rows = compiled(recount.walk_rows)
best_halving = compiled(halvings.best_halving)
find_leaves = compiled(ranked.find_leaves)
rank_rows = compiled(ranked.rank_rows)
refine_splits = compiled(refine.refine_splits)
sort_keys = compiled(refine.sort_keys)
interleave = compiled(coding.interleave)
keep_rows = compiled(coding.keep_rows)
number_values = compiled(coding.number_values)
blend_rows = compiled(route.blend_rows)
route_rows = compiled(route.route_rows)
spread_rows = compiled(route.spread_rows)
open_exits = compiled(route_fast.open_exits)
route_block = compiled(route_fast.route_block)
choose_column = compiled(choose.choose_column)
add_upward = compiled(shape.add_upward)
level_order = compiled(shape.level_order)
paying_splits = compiled(shape.paying_splits)
shrink_to_ancestors = compiled(shape.shrink_to_ancestors)
weakest_links = compiled(shape.weakest_links)
sort_levels = compiled(sorting.sort_levels)
sort_numbers = compiled(sorting.sort_numbers)
