"""All classes at once: their curves, their averages, their confusions and a threshold for each."""
