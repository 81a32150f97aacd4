"""Device reports, driver gates and fleet pages, made from tileproof's result folders."""
