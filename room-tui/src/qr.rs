//! A link as a QR code.

use qrcode::render::unicode::Dense1x2;
use qrcode::{EcLevel, QrCode};

/// Lines of block characters, with the quiet zone, or `None` if the text is too long for a code.
///
/// Show them black on white whatever the terminal's colours, since not every camera reads an inverted code.
pub fn qr(text: &str) -> Option<String> {
    // A screen has no smudges to correct, and the smallest code fits in 24 rows.
    Some(QrCode::with_error_correction_level(text, EcLevel::L).ok()?.render::<Dense1x2>().build())
}
