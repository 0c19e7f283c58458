use glam::Vec3;

use crate::character::Blendshape;
use crate::motion::show::tests::{parse, performance};
use crate::motion::skeleton;

const SALUTE: &str = "version = 2
bpm = 120
texture = 0
dance = ['salute*2', 'right:salute']
camera = [[0, 'wide'], [4, 'face']]
lighting = [[2, 'pink']]
poses.mine.head = [0, 30, 0]
[moves.salute]
beats = 4
keys = [[1, 'left:up right:down left:mine left:wink'], [3, 'down', 0.5]]
left = [[0.3, 1, 20, 0, 6], [2.3, 3, 0, 0, 6]]
";

#[test]
fn dance_with_no_tempo_gives_its_music_a_beat_of_a_second() {
    let show = parse(&SALUTE.replace("bpm = 120", "")).unwrap();
    assert_eq!((show.duration_s(), show.bpm()), (12.0, Some(60.0)));
}

#[test]
fn move_repeats_and_is_mirrored_with_its_poses_face_and_steps() {
    let (show, skeleton) = (parse(SALUTE).unwrap(), skeleton::for_tests(1.7));
    assert_eq!(show.duration_s(), 6.0);
    let performance = performance(&[&show], &skeleton, 0);
    let at_m = |beat: f32, joint| {
        skeleton.positions_m(&performance.clip.pose_at(0.5 * beat))[skeleton.find(joint).unwrap()]
    };
    assert!(at_m(1.6, "LeftHand").y > 1.8 && at_m(1.6, "RightHand").y < 1.0);
    assert!(at_m(1.6, "LeftFoot").x > at_m(0.0, "LeftFoot").x + 0.15);
    for (left, right) in [("LeftHand", "RightHand"), ("LeftFoot", "RightFoot")] {
        assert!(at_m(1.6, left).distance(at_m(5.6, left)) < 0.01);
        let mirrored_m = at_m(9.6, right) * Vec3::new(-1.0, 1.0, 1.0);
        assert!(at_m(1.6, left).with_z(0.0).distance(mirrored_m.with_z(0.0)) < 0.1, "{left}");
    }
    let lids = |beat: f32| {
        [Blendshape::EyeBlinkLeft, Blendshape::EyeBlinkRight]
            .map(|lid| performance.face_at(0.5 * beat).0[lid])
    };
    assert_eq!([lids(1.0), lids(9.0)], [[0.95, 0.0], [0.0, 0.95]]);
    assert!(performance.camera_at(1.99).size > 0.9 && performance.camera_at(2.0).size < 0.2);
}

#[test]
fn arm_winds_up_before_its_move_and_overshoots_its_pose() {
    let text = "version = 2\ntexture = 0\ndance = ['a']\n[moves.a]\nbeats = 8\n\
        keys = [[1, 'low'], [1.9, 'low'], [2.3, 'side'], [5, 'side']]";
    let skeleton = skeleton::for_tests(1.7);
    let clip = performance(&[&parse(text).unwrap()], &skeleton, 0).clip;
    let height_m =
        |s| skeleton.positions_m(&clip.pose_at(s))[skeleton.find("LeftForeArm").unwrap()].y;
    assert!(height_m(1.9) < height_m(1.5) - 0.002 && height_m(2.3) > height_m(3.0) + 0.005);
}

#[test]
fn file_saved_on_windows_is_the_same_show() {
    let text = format!("\u{feff}{}", SALUTE.replace('\n', "\r\n"));
    assert_eq!(parse(&text).unwrap().duration_s(), 6.0);
}

#[test]
fn each_mistake_is_named() {
    for (good, bad, message) in [
        ("version = 2", "version = 3", "its version is 3"),
        ("bpm = 120", "tempo = 120", "line 2: unknown field `tempo`"),
        ("120", "nan", "`bpm` is NaN, and must be from 30 to 240"),
        ("bpm", "title = ' '\nbpm", "`title` must have"),
        ("['salute*2', 'right:salute']", "[]", "it has no `dance`, and there is no BVH file"),
        ("salute*2", "bow", "there is no move `bow`; the choices are: salute"),
        ("*2", "*many", "`salute*many` needs a whole number"),
        ("*2", "*60000", "the dance is longer than 600 s"),
        (
            "left:up",
            "left:upp",
            "the move `salute`: there is no pose `upp`; the choices are: mine, ",
        ),
        ("[3, 'down'", "[5, 'down'", "the move `salute`: a beat is 5, and must be from -2 to 4"),
        ("0.5]]", "0]]", "the move `salute`: `attack` is 0"),
        (
            "[0, 30, 0]",
            "[0, inf, 0]",
            "the move `salute`: the pose `mine`: a number of `head` is inf",
        ),
        (
            "head = [0, 30, 0]",
            "face.grin = 1",
            "the move `salute`: the pose `mine`: `grin` is none of",
        ),
        (
            "head = [0, 30, 0]",
            "arm = { upper = [0, 0, 0], forearm = [1, 0, 0] }",
            "the move `salute`: the pose `mine`: the arm's `upper`",
        ),
        ("[2.3, 3,", "[0.9, 3,", "the times of the left steps must rise"),
        ("3, 0, 0, 6", "3, 5, 0, 6", "the last left step must end at 0, 0"),
        ("beats = 4", "beats = 4\nturns = [[1, 2, 90]]", "the turns add up to 90°"),
        ("beats = 4", "beats = 4\nturns = [[1, 3, 180], [2, 4, 180]]", "a turn begins before"),
        ("[4, 'face']", "[0, 'face']", "the beats of `camera` must rise"),
        ("'face'", "'nose'", "there is no shot `nose`"),
        ("[2, 'pink']", "[13, 'pink']", "a beat of `lighting` is 13"),
        ("poses.mine", "lights.pink.pulse = 9\nposes.mine", "the light `pink`: `pulse` is 9"),
    ] {
        let error = parse(&SALUTE.replace(good, bad)).err().unwrap().to_string();
        assert!(error.starts_with(&format!("show.toml: {message}")), "{error}");
    }
}

#[test]
fn any_numbers_give_an_error_or_a_finite_motion() {
    let (skeleton, mut random) = (skeleton::for_tests(1.7), fastrand::Rng::with_seed(1));
    let text = format!("{SALUTE}right = [[0.5, 1, 0, 0, 9]]\nturns = [[1, 2, 360]]\nbounce = 3\n");
    let digits = Vec::from_iter(text.match_indices(char::is_numeric).skip(1).map(|(at, _)| at));
    let mut played = 0;
    for _ in 0..300 {
        let mut text = text.clone();
        let at = *random.choice(&digits).unwrap();
        text.replace_range(
            at..=at,
            random.choice(["0", "1", "4", "9", "-1", "1e-9", "1e30"]).unwrap(),
        );
        let Some(show) = parse(&text).ok().filter(|show| show.duration_s() < 30.0) else {
            continue;
        };
        let performance = performance(&[&show], &skeleton, 0);
        let mut positions_m = performance.clip.poses.iter().flat_map(|p| skeleton.positions_m(p));
        assert!(positions_m.all(|position_m| position_m.is_finite()), "{text}");
        played += 1;
    }
    assert!(played > 50);
}
