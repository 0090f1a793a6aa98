"""Files of predictions. Reading them needs the `files` extra."""
