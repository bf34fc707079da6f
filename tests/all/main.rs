//! Behaviour through the command line and the library. One binary, so that it is linked once.

mod harness;
