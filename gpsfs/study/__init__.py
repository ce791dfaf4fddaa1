"""Many runs from one file, their statistics, and the report.

A study has factors, such as the algorithm, and each factor has levels, such as "SFS" and "plain
GP". A combination is one level of each factor, and every combination is run under every seed.

Start with `running.py`, which takes a study from its file to its report.

What is asked for:
    study_file.py     the study file
    study_parts.py    its parts, whether they are YAML or a Python dictionary
    factor_reader.py  its factors and levels
    columns.py        the names that the tables use, and that no factor may have
    combinations.py   the settings and the folder of each combination
    shards.py         the share of the runs that one cluster array job (`--shard`) does

What is on disk:
    records.py        one run, as its folder has it
    groups.py         runs in groups of equal settings
    manifest.py       `study.json`, which lists a study's combinations and seeds
    folder.py         a study's folder, compared with what the file asks for
    finding_runs.py   the runs under any folder, whether it is a study's or not

What is done:
    jobs.py           the run job that finishes one run, and the file of its failure
    cluster/          doing the runs on Dask
    statistics/       summaries of groups, and tests between them
    report/           the page, the tables and the figures
"""
