# The gradient of the arm's miss, muscle by muscle, and the descent that follows it. Usage: see ../warm_start/style.gp.
folder = ARG1; figure = ARG2; height = 5.2
load "style.gp"
stats data("excitations") using (1000 * abs(column("derivative"))) nooutput
most = STATS_max
set style fill solid 1 noborder
set multiplot
unset key
set lmargin at screen 0.09
set rmargin at screen 0.88
set xrange [-0.5:62.5]

set tmargin at screen 0.95
set bmargin at screen 0.66
set title "Derivative of the miss by the excitation in one step"
set ylabel "time (s)"
set cblabel "mm"
set yrange [0:0.4]
set ytics 0.1
set cbrange [-most:most]
set palette defined (-1 "#0072B2", -0.15 "#B3D5E8", 0 "white", 0.15 "#F2CFB3", 1 "#D55E00")
unset xtics
plot data("excitations") using "muscle":"time":(1000 * column("derivative")) with image

set tmargin at screen 0.59
set bmargin at screen 0.37
set title "Change of the miss for 1% more peak force"
set ylabel "mm"
set autoscale y
set ytics autofreq
set xtics rotate by 90 right noenhanced nomirror scale 0 font "sans,7"
set boxwidth 0.7
set key at graph 0.99, 0.05 right bottom maxrows 2 width 0
plot data("forces") using "muscle":(10 * column("adjoint")):xtic(2) with boxes linetype 3 fill solid 0.6 title "adjoint", \
    "" using "muscle":(10 * column("differences")) with points linetype 1 pointsize 0.6 * dot title "central differences"

set tmargin at screen 0.23
set bmargin at screen 0.08
unset key
unset xtics
set xtics autofreq norotate nomirror scale 0.5 font "sans,11"
set autoscale x
set title "Gradient descent on the excitations"
set xlabel "iteration" offset 0, 0.4
set ylabel "miss (mm)"
set logscale y
plot data("descent") using "iteration":(1000 * column("miss")) with lines linetype 3
unset multiplot
