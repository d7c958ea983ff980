//! SIMD: the choice of instructions at run time, and eight vectors at once as a structure of arrays.

use std::ops::{Add, Mul, Sub};

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use crate::geom::Vec3;

/// Runs an expression on the widest vector instructions that `level` offers, up to the eight lanes that we use.
///
/// On x86-64 that is AVX2 or else SSE2. Two more copies of every loop, for SSE4 and AVX-512, would double the time of
/// a build.
macro_rules! dispatch {
    ($level:expr, $simd:pat => $work:expr) => {{
        #[cfg(not(target_arch = "x86_64"))]
        let result = fearless_simd::dispatch!($level, $simd => $work);
        #[cfg(target_arch = "x86_64")]
        let avx2 = $level.as_avx2();
        #[cfg(all(test, target_arch = "x86_64"))]
        let avx2 = avx2.filter(|_| !$crate::portable::is_forced());
        #[cfg(target_arch = "x86_64")]
        let result = match avx2 {
            Some(token @ $simd) => fearless_simd::Simd::vectorize(token, #[inline(always)] || $work),
            None => {
                let token @ $simd = $level.as_sse2().expect("every x86-64 processor has SSE2");
                fearless_simd::Simd::vectorize(token, #[inline(always)] || $work)
            }
        };
        result
    }};
}

#[derive(Clone, Copy)]
pub(crate) struct Vec3x8<S: Simd> {
    pub x: f32x8<S>,
    pub y: f32x8<S>,
    pub z: f32x8<S>,
}

impl<S: Simd> Vec3x8<S> {
    #[inline(always)]
    pub fn load(simd: S, [x, y, z]: &[[f32; 8]; 3]) -> Self {
        Self { x: f32x8::load_array_ref(simd, x), y: f32x8::load_array_ref(simd, y), z: f32x8::load_array_ref(simd, z) }
    }

    #[inline(always)]
    pub fn splat(simd: S, v: Vec3) -> Self {
        Self { x: f32x8::splat(simd, v.x as f32), y: f32x8::splat(simd, v.y as f32), z: f32x8::splat(simd, v.z as f32) }
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.x.mul_add(other.x, self.y.mul_add(other.y, self.z * other.z))
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self {
            x: self.y.mul_sub(other.z, self.z * other.y),
            y: self.z.mul_sub(other.x, self.x * other.z),
            z: self.x.mul_sub(other.y, self.y * other.x),
        }
    }

    #[inline(always)]
    pub fn abs(self) -> Self {
        Self { x: self.x.abs(), y: self.y.abs(), z: self.z.abs() }
    }

    #[inline(always)]
    pub fn min(self, other: Self) -> Self {
        Self { x: self.x.min(other.x), y: self.y.min(other.y), z: self.z.min(other.z) }
    }

    #[inline(always)]
    pub fn max(self, other: Self) -> Self {
        Self { x: self.x.max(other.x), y: self.y.max(other.y), z: self.z.max(other.z) }
    }

    /// The product on each axis.
    #[inline(always)]
    pub fn times(self, other: Self) -> Self {
        Self { x: self.x * other.x, y: self.y * other.y, z: self.z * other.z }
    }
}

impl<S: Simd> Add for Vec3x8<S> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self { x: self.x + other.x, y: self.y + other.y, z: self.z + other.z }
    }
}

impl<S: Simd> Sub for Vec3x8<S> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self { x: self.x - other.x, y: self.y - other.y, z: self.z - other.z }
    }
}

impl<S: Simd> Mul<f32x8<S>> for Vec3x8<S> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: f32x8<S>) -> Self {
        Self { x: self.x * factor, y: self.y * factor, z: self.z * factor }
    }
}

/// A matrix and a shift.
#[derive(Clone, Copy)]
pub(crate) struct Affine<S: Simd> {
    rows: [Vec3x8<S>; 3],
    shift: Vec3x8<S>,
}

impl<S: Simd> Affine<S> {
    #[inline(always)]
    pub fn new(simd: S, [x, y, z]: [Vec3; 3], shift: Vec3) -> Self {
        let rows = [Vec3x8::splat(simd, x), Vec3x8::splat(simd, y), Vec3x8::splat(simd, z)];
        Self { rows, shift: Vec3x8::splat(simd, shift) }
    }

    #[inline(always)]
    pub fn point(&self, p: Vec3x8<S>) -> Vec3x8<S> {
        let [x, y, z] = self.rows;
        Vec3x8 {
            x: p.x.mul_add(x.x, p.y.mul_add(x.y, p.z.mul_add(x.z, self.shift.x))),
            y: p.x.mul_add(y.x, p.y.mul_add(y.y, p.z.mul_add(y.z, self.shift.y))),
            z: p.x.mul_add(z.x, p.y.mul_add(z.y, p.z.mul_add(z.z, self.shift.z))),
        }
    }

    /// Half the size of the box around a projected box.
    #[inline(always)]
    pub fn half_size(&self, half: Vec3x8<S>) -> Vec3x8<S> {
        let [x, y, z] = self.rows;
        Vec3x8 { x: x.abs().dot(half), y: y.abs().dot(half), z: z.abs().dot(half) }
    }
}
