//! Taking over the terminal, and giving it back whatever happens.

use std::io::{self, BufWriter, IsTerminal, Stdout, Write};
use std::sync::Once;
use std::sync::atomic::{AtomicBool, Ordering};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{
    DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture, Event, EventStream,
    KeyboardEnhancementFlags, PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
};
use crossterm::terminal::{
    BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
    disable_raw_mode, enable_raw_mode,
};
use crossterm::{cursor, execute, queue};
use futures_util::StreamExt;
use ratatui::Frame;
use ratatui::backend::CrosstermBackend;
use tokio::sync::mpsc;

use super::Error;

static IS_TAKEN: AtomicBool = AtomicBool::new(false);

/// Dropping it restores the terminal.
pub struct Screen {
    /// Never dropped: that would print, and so panic, once the terminal has closed.
    terminal: std::mem::ManuallyDrop<ratatui::Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
}

pub fn require() -> Result<(), Error> {
    if io::stdin().is_terminal() && io::stdout().is_terminal() { Ok(()) } else { Err(Error::NoTerminal) }
}

impl Screen {
    pub fn new() -> io::Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let report = std::panic::take_hook();
            std::panic::set_hook(Box::new(move |panic| {
                restore();
                report(panic);
            }));
        });
        // The app heeds NO_COLOR itself, since a QR code must stay black on white.
        crossterm::style::force_color_output(true);
        let backend = CrosstermBackend::new(BufWriter::with_capacity(1 << 16, io::stdout()));
        let mut screen = Self { terminal: std::mem::ManuallyDrop::new(ratatui::Terminal::new(backend)?) };
        screen.take()?;
        Ok(screen)
    }

    fn take(&mut self) -> io::Result<()> {
        IS_TAKEN.store(true, Ordering::SeqCst);
        enable_raw_mode()?;
        execute!(io::stdout(), EnterAlternateScreen, EnableMouseCapture, EnableBracketedPaste)?;
        // For Shift+Enter. Asking whether the terminal can would hold up the first screen.
        let flags = KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES;
        let _ = execute!(io::stdout(), PushKeyboardEnhancementFlags(flags));
        self.clear()
    }

    pub fn draw(&mut self, draw: impl FnOnce(&mut Frame)) -> io::Result<()> {
        // Another thread has panicked, and this one lives on.
        if !IS_TAKEN.load(Ordering::SeqCst) {
            self.take()?;
        }
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        self.terminal.draw(draw)?;
        execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)
    }

    /// The next draw paints every cell.
    pub fn clear(&mut self) -> io::Result<()> {
        let size = self.terminal.size()?;
        self.terminal.resize(size.into())
    }

    pub fn ring(&mut self) -> io::Result<()> {
        self.terminal.backend_mut().write_all(b"\x07")?;
        self.terminal.backend_mut().flush()
    }

    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(self.terminal.backend_mut(), CopyToClipboard::to_clipboard_from(text))
    }

    /// While the mouse is not captured, it selects text.
    pub fn capture_mouse(&mut self, is_on: bool) -> io::Result<()> {
        match is_on {
            true => execute!(self.terminal.backend_mut(), EnableMouseCapture),
            false => execute!(self.terminal.backend_mut(), DisableMouseCapture),
        }
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        restore();
    }
}

fn restore() {
    if IS_TAKEN.swap(false, Ordering::SeqCst) {
        let mut out = io::stdout();
        let _ = execute!(out, EndSynchronizedUpdate, PopKeyboardEnhancementFlags);
        let _ = execute!(out, DisableBracketedPaste, DisableMouseCapture, LeaveAlternateScreen, cursor::Show);
        let _ = disable_raw_mode();
    }
}

/// Read on a thread of their own, since crossterm never returns from reading a terminal that has closed.
pub fn events() -> mpsc::Receiver<Event> {
    let ((sender, events), runtime) = (mpsc::channel(256), tokio::runtime::Handle::current());
    std::thread::spawn(move || {
        runtime.block_on(async {
            let mut stream = std::pin::pin!(EventStream::new().take_until(sender.closed()));
            while let Some(Ok(event)) = stream.next().await {
                let _ = sender.send(event).await;
            }
        });
    });
    events
}

/// Ends when the terminal closes, also if no signal says so.
pub async fn closed() {
    #[cfg(unix)]
    if let Ok(input) = std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()
        // It is only watched, and never read as a pipe.
        && let Ok(input) = tokio::net::unix::pipe::Receiver::from_owned_fd_unchecked(input)
    {
        while let Ok(ready) = input.ready(tokio::io::Interest::READABLE).await {
            if ready.is_read_closed() {
                return;
            }
            let _ = input.try_io(|| Err::<(), _>(io::ErrorKind::WouldBlock.into()));
        }
    }
    std::future::pending().await
}

/// Ends when the system asks this program to stop, which would otherwise leave the terminal taken. It listens from the
/// call on.
pub fn stopped() -> io::Result<impl Future<Output = ()>> {
    #[cfg(unix)]
    {
        use tokio::signal::unix::{SignalKind, signal};
        let kinds = [SignalKind::terminate(), SignalKind::interrupt(), SignalKind::hangup()];
        let mut signals = kinds.into_iter().map(signal).collect::<io::Result<Vec<_>>>()?;
        Ok(async move {
            futures_util::future::select_all(signals.iter_mut().map(|it| Box::pin(it.recv()))).await;
        })
    }
    #[cfg(not(unix))]
    Ok(std::future::pending())
}
