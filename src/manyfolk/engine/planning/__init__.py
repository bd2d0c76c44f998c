"""Works out a run, and refuses a study that cannot work, before a model loads."""
