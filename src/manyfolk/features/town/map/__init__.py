"""A town's streets, places and buses, either read from OpenStreetMap and GTFS or generated."""
