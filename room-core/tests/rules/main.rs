mod access;
mod calling;
mod caps;
mod commands;
mod limits;
mod prompts;
mod settings;
mod world;
