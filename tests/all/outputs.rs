//! No command replaces a file that it was not asked to.
