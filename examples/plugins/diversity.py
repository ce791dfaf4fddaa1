"""A hook that counts distinct trees, and ends a run that has too few."""

import gpsfs


@gpsfs.hook
def diversity(group, stop, least: int = 5):
    distinct = len({group.tree(member) for member in range(len(group))})
    if distinct < least:
        stop()
    return {"distinct_trees": distinct, "mean_age": group.age.mean()}
