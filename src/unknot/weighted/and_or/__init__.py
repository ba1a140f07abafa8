"""AND/OR search over a tree decomposition, bounded by mini-buckets."""
