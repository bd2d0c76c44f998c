"""Getting about: on foot, by bicycle, car, bus and taxi."""
