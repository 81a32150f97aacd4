"""Reports, driver gates and fleet pages from tileproof result folders."""
