"""Oracle OPERA Cloud, read through its REST gateway (OHIP) into the raw tables."""
