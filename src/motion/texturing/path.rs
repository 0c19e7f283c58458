//! Step 3: the choice of one match a fragment that fits the sketch and joins up best (Viterbi).

use super::matching::Match;

/// With a seed, each match's cost is raised by a random share of itself, up to this. That reorders
/// the good matches without ever favouring one that is several times worse.
const VARIETY: f32 = 1.0;

/// The cheapest way to a match: its cost, and which match of the fragment before it comes by.
#[derive(Clone, Copy)]
struct Way {
    cost: f32,
    by: usize,
}

/// `None` if a fragment has no match.
pub fn best(
    matches: &[Vec<Match>],
    join_cost: impl Fn(&Match, &Match) -> f32,
    seed: Option<u64>,
) -> Option<Vec<Match>> {
    let mut random = seed.map(fastrand::Rng::with_seed);
    let mut ways: Vec<Vec<Way>> = Vec::with_capacity(matches.len());
    for (fragment, options) in matches.iter().enumerate() {
        let reach = |to: &Match| {
            let joined = ways.last().map_or(Some(Way { cost: 0.0, by: 0 }), |before| {
                let before = before.iter().zip(&matches[fragment - 1]);
                cheapest(before.map(|(way, from)| way.cost + join_cost(from, to)))
            })?;
            let handicap = random.as_mut().map_or(0.0, |random| VARIETY * random.f32());
            Some(Way { cost: joined.cost + to.cost * (1.0 + handicap), ..joined })
        };
        ways.push(options.iter().map(reach).collect::<Option<_>>()?);
    }

    let mut choice = cheapest(ways.last()?.iter().map(|way| way.cost))?.by;
    let mut path = Vec::with_capacity(matches.len());
    for (options, ways) in matches.iter().zip(&ways).rev() {
        path.push(options[choice]);
        choice = ways[choice].by;
    }
    path.reverse();
    Some(path)
}

fn cheapest(costs: impl Iterator<Item = f32>) -> Option<Way> {
    costs.enumerate().map(|(by, cost)| Way { cost, by }).min_by(|a, b| a.cost.total_cmp(&b.cost))
}

#[cfg(test)]
mod tests {
    use super::super::fragments::Span;
    use super::*;

    /// The clip chosen for each fragment, where a change of clip costs `join`.
    fn clips(costs: &[[f32; 2]], join: f32) -> Vec<usize> {
        let span = Span { start: 0, end: 1 };
        let option = |(clip, &cost)| Match { fragment: span, clip, source: span, cost };
        let matches =
            Vec::from_iter(costs.iter().map(|row| row.iter().enumerate().map(option).collect()));
        let path = best(&matches, |from, to| if from.clip == to.clip { 0.0 } else { join }, None);
        path.unwrap().iter().map(|chosen| chosen.clip).collect()
    }

    #[test]
    fn worse_match_is_taken_to_spare_a_bad_join() {
        let costs = [[1.0, 2.0], [5.0, 1.0], [1.0, 2.0]];
        assert_eq!(clips(&costs, 0.0), [0, 1, 0]);
        assert_eq!(clips(&costs, 3.0), [1, 1, 1]);
    }
}
