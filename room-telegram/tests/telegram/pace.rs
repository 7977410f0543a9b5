use std::time::Duration;

use futures_util::future::join_all;
use room_telegram::pace::Pace;
use tokio::time::{Instant, sleep, timeout};

/// The millisecond at which each message may go, when all want to at once.
async fn times(pace: &Pace, chats: impl IntoIterator<Item = i64>) -> Vec<u128> {
    let start = Instant::now();
    let turn = async |chat| {
        pace.turn(chat).await;
        start.elapsed().as_millis()
    };
    let mut times = join_all(chats.into_iter().map(turn)).await;
    times.sort();
    times
}

#[tokio::test(start_paused = true)]
async fn a_private_chat_takes_three_and_then_one_a_second() {
    let pace = Pace::default();
    for _ in 0..2 {
        assert_eq!(times(&pace, [7; 5]).await, [0, 0, 0, 1000, 2000]);
        sleep(Duration::from_secs(60)).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_group_takes_twenty_a_minute() {
    let times = times(&Pace::default(), [-7; 45]).await;
    assert!(times[19] < 60_000);
    assert!(times.windows(21).all(|run| run[20] - run[0] > 60_000));
}

#[tokio::test(start_paused = true)]
async fn all_chats_share_thirty_a_second() {
    assert_eq!(times(&Pace::default(), 1..=90).await, [[0; 30], [1000; 30], [2000; 30]].concat());
}

#[tokio::test(start_paused = true)]
async fn a_held_chat_delays_no_other() {
    let pace = Pace::default();
    pace.hold(7, Duration::from_secs(40));
    pace.hold(7, Duration::from_secs(5));
    assert_eq!(times(&pace, [7, 7, 8]).await, [0, 40_000, 41_000]);
}

#[tokio::test(start_paused = true)]
async fn a_hold_reaches_a_message_that_already_waits() {
    let pace = Pace::default();
    let hold = async {
        sleep(Duration::from_millis(500)).await;
        pace.hold(31, Duration::from_secs(9));
    };
    assert_eq!(tokio::join!(times(&pace, 1..=32), hold).0[30..], [1000, 9500]);
}

#[tokio::test(start_paused = true)]
async fn an_absurd_hold_is_obeyed() {
    let pace = Pace::default();
    pace.hold(7, Duration::MAX);
    assert!(timeout(Duration::from_secs(86_400), pace.turn(7)).await.is_err());
}
