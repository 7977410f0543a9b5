//! Where someone is in a conversation. The place is a line of a block, so nothing that comes or grows can move it.

use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use ratatui::widgets::Widget;
use room_core::Seq;
use room_core::api::{Event, Kind};

use super::blocks::{Block, Blocks, Part};
use super::timeline::Timeline;
use crate::ui::state::State;
use crate::ui::theme;
use crate::ui::widget::{self, span};

/// More history is fetched once the screen is this near to an end of what is at hand.
const MARGIN_BLOCKS: usize = 20;

pub struct Scroll {
    pub timeline: Timeline,
    pub blocks: Blocks,
    pub selected: Option<Seq>,
    /// The screen's first line. `None` follows the end.
    top: Option<(Block, usize)>,
    /// What has been asked for since the last draw, which alone knows the lines.
    rows: isize,
    steps: isize,
    /// An event to select once it is at hand.
    sought: Option<Seq>,
    /// The events on the screen, by row.
    shown: Vec<(u16, Seq)>,
}

/// A line of the block at an index.
type Place = (usize, usize);

/// One draw's view of the blocks.
struct Column<'a> {
    list: Vec<Block>,
    blocks: &'a mut Blocks,
    timeline: &'a Timeline,
    state: &'a mut State,
    width: u16,
}

impl Column<'_> {
    fn height(&mut self, index: usize) -> usize {
        // A spinner that is only measured asks for no draw.
        let wake = self.state.wake;
        let height = self.blocks.lines(self.list[index], self.timeline, self.state, self.width).len();
        self.state.wake = wake;
        height
    }

    fn find(&self, block: Block) -> usize {
        self.list.partition_point(|it| *it < block)
    }

    fn up(&mut self, (mut index, mut line): Place, mut rows: usize) -> Place {
        while rows > line && index > 0 {
            (rows, index) = (rows - line, index - 1);
            line = self.height(index);
        }
        (index, line.saturating_sub(rows))
    }

    /// Past the last line is `(list.len(), 0)`.
    fn down(&mut self, (mut index, line): Place, rows: usize) -> Place {
        let mut line = line.saturating_add(rows);
        while index < self.list.len() {
            match line.checked_sub(self.height(index)) {
                Some(rest) => (index, line) = (index + 1, rest),
                None => return (index, line),
            }
        }
        (index, 0)
    }

    /// The event that is so many on from `from`, among those that have lines.
    fn step(&mut self, from: Option<Seq>, steps: isize) -> Option<Seq> {
        let mut index = from.map_or(self.list.len(), |seq| self.find(Block::Event(seq, Part::Body)));
        let (mut found, mut left) = (from, steps.unsigned_abs());
        while let Some(next) =
            index.checked_add_signed(steps.signum()).filter(|it| left > 0 && *it < self.list.len())
        {
            index = next;
            if let Block::Event(seq, Part::Body) = self.list[index]
                && self.height(index) > 0
            {
                (found, left) = (Some(seq), left - 1);
            }
        }
        found
    }
}

impl Scroll {
    pub fn new(timeline: Timeline, sought: Option<Seq>) -> Self {
        Self {
            timeline,
            blocks: Blocks::default(),
            selected: None,
            top: None,
            rows: 0,
            steps: 0,
            sought,
            shown: Vec::new(),
        }
    }

    pub fn is_following(&self) -> bool {
        self.top.is_none() && self.timeline.is_live()
    }

    /// Where someone is reading back.
    pub fn reading(&self) -> Option<Seq> {
        self.top.and_then(|(block, _)| block.event()).or(self.sought)
    }

    pub fn hear(&mut self, event: &Event) {
        self.timeline.hear(event, self.reading());
        // A finished reply takes the place of its stream, which had its two lines of heading apart.
        if let (
            Kind::Message { turn, .. } | Kind::Approval { turn, .. },
            Some((Block::Turn(read, part), line)),
        ) = (&event.kind, self.top)
            && *turn == Some(read)
        {
            self.top =
                Some((Block::Event(event.seq, Part::Body), line + if part == Part::Body { 2 } else { 0 }));
            self.blocks.unfolded.insert(event.seq);
        }
    }

    pub fn scroll(&mut self, rows: isize) {
        self.rows = self.rows.saturating_add(rows);
    }

    /// Moves the selection by so many events.
    pub fn step(&mut self, steps: isize) {
        self.steps = self.steps.saturating_add(steps);
    }

    pub fn follow(&mut self, state: &State) {
        if !self.timeline.is_live() {
            self.timeline = Timeline::latest(self.timeline.scope.clone(), state.heard);
        }
        (self.top, self.selected, self.sought, self.rows, self.steps) = (None, None, None, 0, 0);
    }

    pub fn event_at(&self, row: u16) -> Option<Seq> {
        self.shown.iter().find(|(at, _)| *at == row).map(|(_, seq)| *seq)
    }

    pub fn last_shown(&self) -> Option<Seq> {
        self.shown.last().map(|(_, seq)| *seq)
    }

    /// The first column is the selection's.
    pub fn draw(&mut self, area: Rect, buffer: &mut Buffer, state: &mut State) {
        let (list, inside) = (self.blocks.list(&self.timeline, state), widget::inset(area));
        let mut column =
            Column { list, blocks: &mut self.blocks, timeline: &self.timeline, state, width: inside.width };
        let (end, height) = ((column.list.len(), 0), usize::from(area.height));
        let mut top = match self.top {
            Some((block, line)) => match column.find(block) {
                index if column.list.get(index) == Some(&block) => {
                    (index, line.min(column.height(index).saturating_sub(1)))
                }
                index => (index, 0),
            },
            None if column.timeline.is_live() => column.up(end, height),
            None => (0, 0),
        };
        let (rows, steps) = (std::mem::take(&mut self.rows), std::mem::take(&mut self.steps));
        top = if rows < 0 {
            column.up(top, rows.unsigned_abs())
        } else {
            column.down(top, rows.unsigned_abs())
        };
        if let Some(seq) =
            self.sought.take_if(|_| !column.list.is_empty() || column.timeline.earlier().is_none())
        {
            let index = column.find(Block::Event(seq.next(), Part::Head));
            let next = column.list.get(index).and_then(|it| it.event());
            self.selected = column.step(next, -1);
            let index = self.selected.map_or(0, |seq| column.find(Block::Event(seq, Part::Body)));
            top = column.up((index, 0), height / 3);
        } else if steps != 0 {
            let is_shown = |seq: &Seq| self.shown.iter().any(|(_, it)| it == seq);
            self.selected = match self.selected.filter(is_shown) {
                Some(seq) => column.step(Some(seq), steps),
                None => self.shown.last().map(|(_, seq)| *seq),
            };
            if let Some(index) = self.selected.map(|seq| column.find(Block::Event(seq, Part::Body))) {
                top = top.max(column.up((index + 1, 0), height)).min((index, 0));
            }
        }
        let is_at_end = column.down(top, height) == end && column.timeline.is_live();
        if is_at_end {
            top = column.up(end, height);
        }
        // What is selected stays where it is, once there is a screenful.
        let follows = is_at_end && (self.selected.is_none() || top == (0, 0));
        self.top = column.list.get(top.0).filter(|_| !follows).map(|block| (*block, top.1));

        self.shown.clear();
        let (mut rows, mut last) = (area.rows().peekable(), top.0);
        for index in top.0..column.list.len() {
            if rows.peek().is_none() {
                break;
            }
            let block = column.list[index];
            let lines = column.blocks.lines(block, column.timeline, column.state, inside.width);
            for ((place, line), row) in
                lines.iter().enumerate().skip(if index == top.0 { top.1 } else { 0 }).zip(&mut rows)
            {
                line.render(widget::inset(row), buffer);
                if let Block::Event(seq, Part::Body | Part::Foot) = block {
                    self.shown.push((row.y, seq));
                    if self.selected == Some(seq) && (place > 0 || line.width() > 0) {
                        span("▌", theme::ACCENT).render(row, buffer);
                    }
                }
            }
            last = index;
        }
        let earlier = self.timeline.earlier().filter(|_| top.0 < MARGIN_BLOCKS);
        let later = self.timeline.later().filter(|_| last + MARGIN_BLOCKS >= end.0 && self.sought.is_none());
        for query in earlier.into_iter().chain(later) {
            state.need(query);
        }
    }
}
