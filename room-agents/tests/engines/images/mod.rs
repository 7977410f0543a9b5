//! What the model gets of a prompt's images. The files beside this one are red squares of 8 pixels.

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use room_core::port::{Image, Prompt};
use room_testkit::{Answer, Cli};

use crate::rig::{Rig, prompt, with_each_cli};

pub const PNG: &[u8] = include_bytes!("red.png");
const JPEG: &[u8] = include_bytes!("red.jpeg");
const GIF: &[u8] = include_bytes!("red.gif");
const WEBP: &[u8] = include_bytes!("red.webp");

with_each_cli!(
    four_images_reach_the_model_as_what_they_are,
    a_damaged_or_enormous_image_is_left_out_and_the_model_is_told,
    images_of_15_mb_go_in_while_they_fit,
    a_model_that_refuses_images_is_asked_again_without,
    an_outage_does_not_cost_the_images,
);

/// Each claims to be a PNG.
pub fn showing(files: &[&[u8]], input: &str) -> Prompt {
    let image = |bytes: &&[u8]| Image { media_type: "image/png".into(), bytes: (*bytes).into() };
    Prompt { images: files.iter().map(image).collect(), ..prompt(input) }
}

/// The images that the model got in a turn that succeeded, and the text.
async fn show(rig: &Rig, files: &[&[u8]]) -> (Vec<String>, String) {
    assert_eq!(rig.engine().reply(&showing(files, "What colour?"), &mut ()).await.unwrap().text, "Red.");
    let request = rig.last_request();
    request.assert_locked_down();
    assert!(request.text().contains("What colour?"));
    (request.images(), request.text())
}

fn url(kind: &str, bytes: &[u8]) -> String {
    format!("data:image/{kind};base64,{}", BASE64_STANDARD.encode(bytes))
}

async fn four_images_reach_the_model_as_what_they_are(cli: Cli) {
    let (images, text) = show(&Rig::saying(cli, "Red.").await, &[PNG, JPEG, WEBP, GIF, PNG]).await;
    assert_eq!(images[..3], [url("png", PNG), url("jpeg", JPEG), url("webp", WEBP)]);
    // Codex makes a PNG of a GIF.
    assert_eq!(images.len(), 4);
    assert!(text.contains("[1 image could not be shown to you.]"), "{text}");
}

async fn a_damaged_or_enormous_image_is_left_out_and_the_model_is_told(cli: Cli) {
    let rig = Rig::saying(cli, "Red.").await;
    let side = 30_000_u32.to_be_bytes();
    let enormous = [&PNG[..16], &side, &side, &PNG[24..]].concat();
    let (images, text) = show(&rig, &[b"", b"<html>Not found</html>", &enormous, JPEG]).await;
    assert_eq!(images, [url("jpeg", JPEG)]);
    assert!(text.contains("[3 images could not be shown to you.]"), "{text}");

    let (images, text) = show(&rig, &[&PNG[..45], JPEG]).await;
    assert_eq!(images, [url("jpeg", JPEG)]);
    assert!(text.contains("could not be processed"), "{text}");
}

async fn images_of_15_mb_go_in_while_they_fit(cli: Cli) {
    let large = [PNG, &vec![0; 15_000_000]].concat();
    let (images, text) = show(&Rig::saying(cli, "Red.").await, &[&large, &large, JPEG]).await;
    assert!(images.len() == 2 && images[1] == url("jpeg", JPEG), "{} images with {text}", images.len());
    assert!(text.contains("[1 image could not be shown to you.]"), "{text}");
}

async fn a_model_that_refuses_images_is_asked_again_without(cli: Cli) {
    let error = |status| Answer::Error { status, message: "This model takes only text".into() };
    for refusal in [error(400), error(413), Answer::PromptTooLong] {
        let rig = Rig::new(cli, move |request| match request.images().len() {
            0 => Answer::text("Red."),
            _ => refusal.clone(),
        });
        let (_, text) = show(&rig.await, &[PNG, JPEG]).await;
        assert!(text.contains("[2 images could not be shown to you.]"), "{text}");
    }
}

async fn an_outage_does_not_cost_the_images(cli: Cli) {
    let rig = Rig::new(cli, |_| Answer::Error { status: 429, message: "Slow down".into() }).await;
    rig.engine().reply(&showing(&[PNG], "What colour?"), &mut ()).await.unwrap_err();
    assert_eq!(rig.last_request().images(), [url("png", PNG)]);
}
