// What the passes that write the scan's maps and those that read them agree on.

// From the middle of a map to its edge.
const MAP_REACH_M = 0.14;
