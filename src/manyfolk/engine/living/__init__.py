"""Lives a study's worlds through, for every arm and replicate."""
