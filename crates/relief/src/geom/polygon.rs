use super::{Sphere, Triangle, Vec3};

/// A flat, convex polygon of at most eight corners.
#[derive(Clone, Copy, Debug)]
pub(crate) struct ConvexPolygon {
    corners: [Vec3; 8],
    count: usize,
}

impl ConvexPolygon {
    pub fn new(Triangle([a, b, c]): Triangle) -> Self {
        Self { corners: [a, b, c, c, c, c, c, c], count: 3 }
    }

    pub fn corners(&self) -> &[Vec3] {
        &self.corners[..self.count]
    }

    pub fn corners_mut(&mut self) -> &mut [Vec3] {
        &mut self.corners[..self.count]
    }

    /// Whether it has no room for the corner that a clip may add.
    pub fn is_full(&self) -> bool {
        self.count == self.corners.len()
    }

    /// Keeps the part in which the linear function `inward` is not negative, by Sutherland and Hodgman's method.
    #[inline(always)]
    pub fn clip(&mut self, inward: impl Fn(Vec3) -> f64) {
        let mut sides = [0.0; 8];
        let count = self.count.min(8);
        let mut outside = 0;
        for (side, &corner) in sides.iter_mut().zip(&self.corners[..count]) {
            *side = inward(corner);
            outside += usize::from(*side < 0.0);
        }
        if outside == 0 || outside == count {
            self.count -= outside;
            return;
        }
        let corners = self.corners;
        let mut from = count - 1;
        self.count = 0;
        let mut push = |corner| {
            self.corners[self.count.min(7)] = corner;
            self.count = (self.count + 1).min(8);
        };
        for to in 0..count {
            if (sides[from] < 0.0) != (sides[to] < 0.0) {
                push(corners[from].lerp(corners[to], sides[from] / (sides[from] - sides[to])));
            }
            if sides[to] >= 0.0 {
                push(corners[to]);
            }
            from = to;
        }
    }

    /// Its parts where the linear function `side` is positive and negative. It must not be full.
    pub fn split(&self, side: impl Fn(Vec3) -> f64) -> [Self; 2] {
        let mut parts = [*self; 2];
        parts[0].clip(&side);
        parts[1].clip(|point| -side(point));
        parts
    }

    /// Its two halves: across its longest chord, or along a diagonal if it is full.
    pub fn halves(&self) -> [Self; 2] {
        if self.is_full() {
            let mut rest = self.corners;
            rest.rotate_left(4);
            return [self.corners, rest].map(|corners| Self { corners, count: 5 });
        }
        let farthest = |from: Vec3| {
            let squares = self.corners().iter().map(|&corner| ((corner - from).length_squared(), corner));
            squares.max_by(|a, b| a.0.total_cmp(&b.0)).map_or(from, |farthest| farthest.1)
        };
        let from = farthest(self.center());
        let to = farthest(from);
        self.split(|point| (point - from.lerp(to, 0.5)).dot(to - from))
    }

    /// A fan that covers it.
    pub fn triangles(&self) -> impl Iterator<Item = Triangle> + '_ {
        self.corners().windows(2).skip(1).map(|pair| Triangle([self.corners[0], pair[0], pair[1]]))
    }

    /// The normal of the front, as long as the area is large.
    pub fn area_normal(&self) -> Vec3 {
        self.triangles().map(|triangle| triangle.area_normal()).sum()
    }

    /// The mean of its corners.
    pub fn center(&self) -> Vec3 {
        self.corners().iter().copied().sum::<Vec3>() / self.count as f64
    }

    /// A sphere around it, about its [`center`](Self::center).
    pub fn sphere(&self) -> Sphere {
        let center = self.center();
        let square = self.corners().iter().map(|&corner| (corner - center).length_squared()).fold(0.0, f64::max);
        Sphere::new(center, square.sqrt())
    }
}
