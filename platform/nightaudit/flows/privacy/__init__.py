"""Finding, exporting and erasing a person, across the lake and the event queue."""
