"""The mathematics: arrays in, frozen results out."""
