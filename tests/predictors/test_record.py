from manyfolk.predictors.record import find_record, save_record

MODEL = {"name": "toy", "server": "ours"}


def test_a_damaged_record_counts_as_none(cache_folder):
    cache_folder.mkdir()
    assert save_record(MODEL, [{"mean_error": 0.1}]) == find_record(MODEL)
    (file,) = cache_folder.iterdir()
    file.write_bytes(file.read_bytes()[:20])
    assert find_record(MODEL) is None
