// Meshes a file of x, y and z in doubles with CGAL, along the lines of a second, of so many points each. It prints the
// seconds that this took and the number of triangles.

#include <CGAL/Constrained_Delaunay_triangulation_2.h>
#include <CGAL/Exact_predicates_inexact_constructions_kernel.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <vector>

using Kernel = CGAL::Exact_predicates_inexact_constructions_kernel;
using Mesh = CGAL::Constrained_Delaunay_triangulation_2<Kernel, CGAL::Default, CGAL::Exact_predicates_tag>;

static void read(const char* path, std::vector<Kernel::Point_2>& points) {
    std::ifstream file(path, std::ios::binary);
    for (double xyz[3]; file.read(reinterpret_cast<char*>(xyz), sizeof xyz);) {
        points.emplace_back(xyz[0], xyz[1]);
    }
}

int main(int, char** arguments) {
    std::vector<Kernel::Point_2> points, corners;
    read(arguments[1], points);
    read(arguments[2], corners);
    std::vector<std::pair<std::size_t, std::size_t>> segments;
    for (std::size_t end = 1, each = std::atoi(arguments[3]); end < corners.size(); end++) {
        if (end % each != 0) segments.emplace_back(end - 1, end);
    }
    auto start = std::chrono::steady_clock::now();
    Mesh mesh;
    mesh.insert(points.begin(), points.end());
    mesh.insert_constraints(corners.begin(), corners.end(), segments.begin(), segments.end());
    std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    std::printf("{\"seconds\": %f, \"triangles\": %zu}\n", seconds.count(), mesh.number_of_faces());
}
