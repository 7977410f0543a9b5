//! What a child prints.

use std::convert::Infallible;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use tokio::io::{AsyncRead, ReadBuf};
use tokio::process::{ChildStderr, ChildStdout};
use tokio::sync::oneshot;

use crate::platform::{Pipe, is_drained};

pub type Stdout = Stream<ChildStdout>;
pub type Stderr = Stream<ChildStderr>;

/// Ends when its pipe closes, or is empty once the child has been waited for or dropped.
///
/// The pipe may close much later: a sandbox keeps it while its overlays unmount, which flushes the whole disk.
#[derive(Debug)]
pub struct Stream<P> {
    pipe: P,
    /// None once the child is gone.
    child: Option<oneshot::Receiver<Infallible>>,
}

/// To be dropped when the child is gone.
pub(crate) type Writing = oneshot::Sender<Infallible>;

impl<P> Stream<P> {
    pub(crate) fn of(pipe: Option<P>) -> (Self, Writing) {
        let (writing, child) = oneshot::channel();
        (Self { pipe: pipe.expect("it is piped"), child: Some(child) }, writing)
    }
}

impl<P: AsyncRead + Pipe + Unpin> AsyncRead for Stream<P> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        context: &mut Context,
        buffer: &mut ReadBuf,
    ) -> Poll<io::Result<()>> {
        self.child.take_if(|child| Pin::new(child).poll(context).is_ready());
        match Pin::new(&mut self.pipe).poll_read(context, buffer) {
            // Tokio may not have heard of the last bytes yet, so the system is asked.
            Poll::Pending if self.child.is_none() && is_drained(&self.pipe) => Poll::Ready(Ok(())),
            outcome => outcome,
        }
    }
}
