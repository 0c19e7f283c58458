use super::*;

fn at(step: Step) -> Flow {
    Flow { step, ..Flow::default() }
}

#[test]
fn holding_still_starts_the_countdown_and_moving_stops_it() {
    let mut flow = Flow { starts_by_itself: true, ..at(Step::Positioning(Hint::HoldStill)) };
    assert!(!flow.allows(Action::Start));
    for (time_s, hint, step) in [
        (5.0, Hint::Ready, Step::Positioning(Hint::Ready)),
        (6.0, Hint::Ready, Step::Positioning(Hint::Ready)),
        (6.6, Hint::HoldStill, Step::Countdown),
        (7.0, Hint::MoveBack, Step::Positioning(Hint::MoveBack)),
        (8.0, Hint::Ready, Step::Positioning(Hint::Ready)),
        (9.6, Hint::Ready, Step::Countdown),
        (12.7, Hint::Ready, Step::Scanning { cue: Cue::default(), done: 0.0 }),
    ] {
        flow.tick(time_s);
        flow.hear(Event::Advised(hint));
        assert_eq!(flow.step, step, "{time_s}");
    }
}

#[test]
fn face_is_veiled_at_once_and_forgotten_soon_after_its_owner_leaves() {
    let mut flow = at(Step::Showing(None));
    flow.hear(Event::Seen(false));
    flow.tick(1.1);
    assert!(flow.is_veiled());
    flow.touch();
    assert!(!flow.is_veiled());
    flow.hear(Event::Seen(false));
    flow.tick(5.2);
    assert_eq!((flow.step, flow.orders), (Step::Attract, vec![Order::Count(Tally::Left)]));
}

/// Whatever happens in whatever order.
#[test]
fn nothing_is_watched_without_consent_or_kept_unasked_and_the_booth_always_comes_round() {
    use Action::*;
    let actions = [Begin, Agree, Decline, Start, Cancel, Keep, Retake, Delete, Done, Operate];
    let events = [
        Event::Advised(Hint::Ready),
        Event::Scanned { cue: Cue::LookUp, done: 0.5 },
        Event::ScanEnded,
        Event::Refused(Refusal::LeftEarly),
        Event::Built,
        Event::Seen(false),
        Event::Seen(true),
        Event::Saved(Err("full".into())),
        Event::CameraBack,
    ];
    let faults = [Event::CameraLost(String::new()), Event::Failed(String::new())];
    let (mut random, mut saves) = (fastrand::Rng::with_seed(1), 0);
    for _ in 0..30_000 {
        let (mut flow, mut has_agreed) = (Flow::default(), false);
        for _ in 0..random.u32(..300) {
            let action = actions[random.usize(..actions.len())];
            match random.u8(..100) {
                0 => flow.hear(faults[random.usize(..2)].clone()),
                1..10 => flow.tick(flow.now_s + 3.0),
                10..35 => {
                    has_agreed |= action == Agree && flow.step == Step::Consent;
                    flow.press(action);
                    saves += flow
                        .orders
                        .extract_if(.., |order| *order == Order::Keep && action == Keep)
                        .count();
                }
                _ => flow.hear(events[random.usize(..events.len())].clone()),
            }
            has_agreed &= flow.step.watch() != Watch::Nothing;
            assert!(has_agreed || flow.step.watch() == Watch::Nothing);
            assert!(!flow.orders.contains(&Order::Keep));
        }
        [Event::Saved(Err(String::new())), Event::CameraBack]
            .into_iter()
            .for_each(|event| flow.hear(event));
        flow.tick(flow.now_s + 121.0);
        assert_eq!(flow.step, Step::Attract);
    }
    assert!(saves > 10, "{saves}");
}
