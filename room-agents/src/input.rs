//! The part of a prompt that is new with each turn, as an engine can take it.
//!
//! Both CLIs decode an image, and put a note in the place of one that is damaged. What they would spend too long on
//! is left out here.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use imagesize::ImageType;
use room_core::port::{Image, MAX_IMAGES, Prompt};

/// For all of a prompt's images together. Codex sends them on at much the same size.
const MAX_BYTES: usize = 20 * 1024 * 1024;

/// More than a phone's camera takes. A PNG of 100 KB can hold 900 million, which Codex would decode for seconds.
const MAX_PIXELS: usize = 64_000_000;

pub struct Input<'a> {
    /// Ends by saying how many images were left out, if any were.
    pub(crate) text: String,
    pub(crate) images: Vec<Picture<'a>>,
}

impl<'a> Input<'a> {
    pub(crate) fn of(prompt: &'a Prompt) -> Self {
        let mut bytes_left = MAX_BYTES;
        let fits = |picture: &Picture| {
            bytes_left.checked_sub(picture.bytes.len()).inspect(|left| bytes_left = *left).is_some()
        };
        let images = prompt.images.iter().filter_map(Picture::of).filter(fits).take(MAX_IMAGES);
        Self::showing(images.collect(), prompt)
    }

    pub(crate) fn without_images(prompt: &Prompt) -> Self {
        Self::showing(Vec::new(), prompt)
    }

    fn showing(images: Vec<Picture<'a>>, prompt: &Prompt) -> Self {
        let text = match prompt.images.len() - images.len() {
            0 => prompt.input.clone(),
            1 => format!("{}\n[1 image could not be shown to you.]", prompt.input),
            count => format!("{}\n[{count} images could not be shown to you.]", prompt.input),
        };
        Self { text, images }
    }
}

/// An image whose header was read.
pub(crate) struct Picture<'a> {
    /// What it is, whatever it was said to be.
    pub(crate) media_type: &'static str,
    bytes: &'a [u8],
}

impl<'a> Picture<'a> {
    fn of(Image { bytes, .. }: &'a Image) -> Option<Self> {
        let media_type = match imagesize::image_type(bytes).ok()? {
            ImageType::Png => "image/png",
            ImageType::Jpeg => "image/jpeg",
            ImageType::Gif => "image/gif",
            ImageType::Webp => "image/webp",
            _ => return None,
        };
        let size = imagesize::blob_size(bytes).ok()?;
        (1..=MAX_PIXELS)
            .contains(&size.width.saturating_mul(size.height))
            .then_some(Self { media_type, bytes })
    }

    pub(crate) fn base64(&self) -> String {
        BASE64_STANDARD.encode(self.bytes)
    }
}
