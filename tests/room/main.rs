mod api;
mod binary;
mod cli;
mod inside;
mod real_clis;
mod recovery;
mod turns;
