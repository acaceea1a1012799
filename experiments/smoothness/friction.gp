# Loss and derivative along friction, as friction.png and friction.pdf. Usage: gnuplot -c friction.gp FOLDER
folder = ARG1
table = folder . "/friction.csv"
laws = "mujoco coulomb"
array colours[2] = ["#D55E00", "#0072B2"]

set datafile separator comma
set border 3
set tics nomirror
set grid linetype 1 linecolor rgb "#E5E5E5"
set xrange [0.3:0.7]
set xtics 0.1
unset key

do for [kind in "png pdf"] {
    if (kind eq "png") { set terminal pngcairo noenhanced size 1100,700 font "sans,11" }
    else { set terminal pdfcairo noenhanced size 7in,4.5in font "sans,11" }
    set output folder . "/friction." . kind
    set multiplot layout 2,2 margins 0.11,0.97,0.1,0.93 spacing 0.1,0.08
    do for [row = 1:2] {
        do for [law = 1:2] {
            set title (row == 1 ? word(laws, law) . " law" : "")
            set xlabel (row == 2 ? "friction (true value 0.5)" : "")
            set ylabel (law == 2 ? "" : row == 1 ? "loss (m²)" : "d loss / d friction (m²)")
            plot table using (column("friction")):(column(word(laws, law) . (row == 1 ? "_loss" : "_slope"))) \
                with points pointtype 7 pointsize 0.25 linecolor rgb colours[law]
        }
    }
    unset multiplot
}
