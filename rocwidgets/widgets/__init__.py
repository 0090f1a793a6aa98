"""The figures, controls and read-outs on screen, each of which follows an `Analysis`."""
