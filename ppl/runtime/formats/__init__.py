"""File formats: one loader or saver a module. `base` holds their contract."""
