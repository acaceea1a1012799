# Measured against simulated for the demo's first tosses. Usage: gnuplot -c fit.gp FOLDER
folder = ARG1
tosses = 3
signals = "qpos.0 qpos.2 qvel.0 qvel.4"
array labels[4] = ["x (m)", "height (m)", "x velocity (m/s)", "pitch rate (rad/s)"]

set terminal pngcairo noenhanced size 1400,950 font "sans,10"
set output folder . "/fit.png"
set datafile separator comma
set border 3
set tics nomirror
set grid linetype 1 linecolor rgb "#E5E5E5"
set autoscale xfix
set key bottom right samplen 2

table(kind, toss) = sprintf("%s/%s_%d.csv", folder, kind, toss)

set multiplot layout |labels|,tosses margins 0.07,0.98,0.07,0.95 spacing 0.05,0.05
do for [row = 1:|labels|] {
    do for [toss = 0:tosses - 1] {
        set title (row == 1 ? sprintf("toss %d", toss) : "")
        set xlabel (row == |labels| ? "time (s)" : "")
        set ylabel (toss == 0 ? labels[row] : "")
        if (row == 1 && toss == 0) { set key on } else { set key off }
        signal = word(signals, row)
        plot table("guess", toss) using "time":(column(signal)) title "first guess" \
                 with lines dashtype 2 linecolor rgb "#777777", \
             table("toss", toss) using "time":(column(signal)) title "measured" \
                 with points pointtype 7 pointsize 0.5 linecolor rgb "#0072B2", \
             table("fitted", toss) using "time":(column(signal)) title "fitted" \
                 with lines linewidth 1.5 linecolor rgb "#D55E00"
    }
}
unset multiplot
