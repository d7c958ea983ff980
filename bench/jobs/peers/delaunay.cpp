// Meshes a file of x, y and z in doubles with CGAL, and prints the seconds that it took and the number of triangles.

#include <CGAL/Delaunay_triangulation_2.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>

#include <chrono>
#include <cstdio>
#include <fstream>
#include <vector>

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;

int main(int, char** arguments) {
    std::ifstream file(arguments[1], std::ios::binary);
    std::vector<Kernel::Point_2> points;
    for (double xyz[3]; file.read(reinterpret_cast<char*>(xyz), sizeof xyz);) {
        points.emplace_back(xyz[0], xyz[1]);
    }
    auto start = std::chrono::steady_clock::now();
    CGAL::Delaunay_triangulation_2<Kernel> mesh(points.begin(), points.end());
    std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::printf("{\"seconds\": %f, \"triangles\": %zu}\n", seconds.count(), mesh.number_of_faces());
}
