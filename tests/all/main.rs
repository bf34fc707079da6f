//! Behaviour through the command line and the library. One binary, so that it is linked once.

#![allow(clippy::disallowed_methods, reason = "nothing here has to repeat on another system")]

mod acting;
mod aims;
mod cameras;
mod check;
mod conform;
mod course;
mod delivery;
#[cfg(target_os = "linux")]
mod display;
mod docs;
mod edit;
mod endurance;
mod exchange;
mod extremes;
mod faults;
#[cfg(feature = "decoders")]
mod fbx;
mod files;
mod films;
#[cfg(target_os = "linux")]
mod gestures;
#[cfg(unix)]
mod godot;
mod golden;
mod harness;
mod holds;
mod hosting;
mod jumps;
mod language;
mod layout;
mod library;
mod lines;
#[cfg(unix)]
mod links;
mod models;
mod orbits;
mod outputs;
mod paths;
mod pictures;
mod play;
mod playtests;
mod reference;
mod reload;
mod replay;
mod retarget;
mod safety;
mod sequences;
mod solids;
mod sound;
mod variables;
mod watching;
#[cfg(target_os = "linux")]
mod window;
mod writing;
