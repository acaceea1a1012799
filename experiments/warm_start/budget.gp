# The share of steps that converge within a budget of iterations, and so have a gradient. Usage: see style.gp.
folder = ARG1; figure = ARG2; height = 3.8
load "style.gp"
scenes = "aligned disturbed crooked gripper pile"
budgets = "1 3 10 30 100 300 1000"
wanted(law, scene, solver, start) = is("scene", word(scenes, scene)) && is("law", word(laws, law)) && is("solver", solver) && is("start", start)
solvers = "plain plain pgs pgs auto auto"
rival_starts = "none cache none cache none cache"

set dashtype 2 (10, 4)
set dashtype 3 (2, 4)
set logscale x
set xrange [0.8:1250]
set yrange [-3:103]
set ytics 25
set format x "10^{%T}"
set key width 1 maxrows 2
set multiplot layout 2, 5 margins 0.11, 0.98, 0.13, 0.83 spacing 0.04, 0.08
do for [law = 1:2] {
    do for [scene = 1:5] {
        # The budgets are columns of one row; a block of points is made from each row.
        unset logscale x
        set table $curves separator comma
        set format x "%g"
        plot "+" every ::0::0 using ("rival,budget,share") with table
        do for [r = 1:6] {
            plot for [b in budgets] data("scenes") using (r):(b + 0):(column("within_" . b)) with table \
                if (wanted(law, scene, word(solvers, r), word(rival_starts, r)))
        }
        unset table
        set logscale x
        set format x "10^{%T}"
        set title (law == 1 ? word(scenes, scene) : "")
        set xlabel (law == 2 && scene == 3 ? "budget of iterations" : "")
        set ylabel (scene == 1 ? word(laws, law) . " law\nconverged (%)" : "")
        set format y (scene == 1 ? "%g" : "")
        plot for [r = 1:6] $curves using ($1 == r ? $2 : NaN):3 with lines \
            linetype place(word(rival_starts, r), starts) dashtype 1 + (r - 1) / 2 \
            title word(solvers, r) . ", " . word(rival_starts, r)
        unset key
    }
}
unset multiplot
