# PGS sweeps per step, cold and warm, as sweeps.png and sweeps.pdf. Usage: gnuplot -c sweeps.gp FOLDER
folder = ARG1
laws = "mujoco coulomb"
scenes = "resting sliding aligned_4 crooked_4 aligned_8 disturbed_4"
array titles[6] = ["resting box", "sliding box", "4 boxes, aligned", "4 boxes, crooked", "8 boxes, aligned", \
                   "4 aligned, 1 tumbling"]
window = 10 # Each point is the mean of this many steps.
middle(step) = (floor(step / window) + 0.5) * window
starts = "none index cache"
set style line 1 linewidth 2 linecolor rgb "#D55E00"
set style line 2 linewidth 4 linecolor rgb "#BBBBBB"
set style line 3 linewidth 1.5 linecolor rgb "#0072B2"

set datafile separator comma
set border 3
set tics nomirror
set grid linetype 1 linecolor rgb "#E5E5E5"
set xrange [0:600]
set xtics 200
set yrange [0:*]
set offsets 0, 0, graph 0.05, 0
set key at screen 0.5, 0.995 center top vertical maxrows 1 samplen 2 width 2

do for [kind in "png pdf"] {
    if (kind eq "png") { set terminal pngcairo noenhanced size 1600,640 font "sans,11" }
    else { set terminal pdfcairo noenhanced size 11in,4.7in font "sans,12" }
    set output folder . "/sweeps." . kind
    set multiplot layout words(laws),words(scenes) margins 0.07,0.98,0.1,0.87 spacing 0.045,0.09
    do for [row = 1:words(laws)] {
        do for [place = 1:words(scenes)] {
            set title (row == 1 ? titles[place] : "")
            set xlabel (row == words(laws) ? "step" : "")
            set ylabel (place == 1 ? word(laws, row) . " law\nsweeps per step" : "")
            if (row == 1 && place == 1) { set key on } else { set key off }
            if (place <= 2) { set ytics 0.5 } else { set ytics autofreq }
            table = sprintf("%s/%s_%s.csv", folder, word(scenes, place), word(laws, row))
            plot for [k = 1:3] table using (middle(column("step"))):(column(word(starts, k)) / window) \
                smooth frequency title word(starts, k) with lines linestyle k
        }
    }
    unset multiplot
}
