#include <bits/stdc++.h>
using namespace std;

#define ALL(x) (x).begin(), (x).end()
typedef long long ll;
typedef pair<ll, int> Reach;
const ll INF = numeric_limits<ll>::max() / 2;

struct Edge {
    int to, weight;
};
vector<vector<Edge>> graph;
map<string, int> ids;
int id(const string &name) {
    auto found = ids.emplace(name, ids.size());
    if (found.second) graph.emplace_back();
    return found.first->second;
}

vector<ll> distances(int start) {
    vector<ll> best(graph.size(), INF);
    vector<bool> done(graph.size(), false);
    priority_queue<Reach, vector<Reach>, greater<Reach>> frontier;
    frontier.push(make_pair(best[start] = 0, start));
    while (!frontier.empty()) {
        auto [distance, from] = frontier.top();
        frontier.pop();
        if (done[from]) continue;
        done[from] = true;
        for (const Edge &edge : graph[from])
            if (distance + edge.weight < best[edge.to])
                frontier.emplace(best[edge.to] = distance + edge.weight, edge.to);
    }
    return best;
}

struct Node {
    int key;
    unique_ptr<Node> left, right;
    vector<Node> notes;
    explicit Node(int key) : key(key) {}
};
void insert(unique_ptr<Node> &tree, int key) {
    if (!tree) tree = make_unique<Node>(key);
    else insert(key < tree->key ? tree->left : tree->right, key);
}
int height(const Node *tree) {
    return tree ? 1 + max(height(tree->left.get()), height(tree->right.get())) : 0;
}

int main() {
    ios_base::sync_with_stdio(false);
    cin.tie(NULL);
    istringstream input("host bus 4\nbus card 3\nhost card 9\ncard cache 1\nisland host 2\n");
    string from, to;
    for (int weight; input >> from >> to >> weight;) {
        int a = id(from), b = id(to);
        graph[a].push_back({b, weight});
    }
    auto best = distances(id("host"));
    vector<pair<string, int>> order(ALL(ids));
    sort(ALL(order), [&](const auto &a, const auto &b) { return best[a.second] < best[b.second]; });
    for (auto &entry : order)
        cout << left << setw(8) << entry.first
             << (best[entry.second] == INF ? "-" : to_string(best[entry.second])) << endl;
    unique_ptr<Node> tree;
    for (int i = 0; i < 50; i++) insert(tree, rand() % 100);
    cout << height(tree.get()) << endl;
}
