#![cfg(unix)]

mod answers;
mod command;
mod failures;
mod lockdown;
mod misbehaving;
mod rig;
mod scripted;
mod turns;
