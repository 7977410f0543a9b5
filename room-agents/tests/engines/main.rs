#![cfg(unix)]

mod answers;
mod coding;
mod command;
mod failures;
mod images;
mod lockdown;
mod misbehaving;
mod rig;
mod scripted;
mod transcribe;
mod turns;
mod vectors;
