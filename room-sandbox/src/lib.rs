//! Starts Room's child processes, confines those of jobs, and ends them when the room ends.
//!
//! All of Room's platform-specific code lives in this crate.

mod bubblewrap;
mod cache;
mod child;
mod environment;
#[cfg_attr(unix, path = "platform/unix.rs")]
#[cfg_attr(windows, path = "platform/windows.rs")]
mod platform;
mod programs;
mod remedy;
mod sandbox;
mod seatbelt;
mod settings;
mod stream;
mod system;
mod toolchains;
mod view;

pub use bubblewrap::CHECKOUT;
pub use child::{Child, Environment, Pipes, Program, find_program};
pub use environment::minimal_environment;
pub use platform::{private_dir, stop_signal, symlink};
pub use sandbox::{Cell, Sandbox};
pub use stream::{Stderr, Stdout, Stream};
