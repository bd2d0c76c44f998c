"""The town's section of the report: its results, charts, map and diaries."""
