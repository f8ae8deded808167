-- Draw over your bot's replay, in the board's x and y. Only you and the organisers see it.
-- Your turn is a pure function, so each of these wraps a value, as `trace` does:
--   Draw.text "wait here" (3, 4) orders
module Draw (line, circle, cell, text, number) where

import Debug.Trace (trace)

type Point = (Double, Double)

line :: Point -> Point -> a -> a
line from to = send ("\"line\":[" ++ point from ++ "," ++ point to ++ "]")

circle :: Point -> Double -> a -> a
circle centre radius = send ("\"circle\":" ++ point centre ++ ",\"radius\":" ++ show radius)

cell :: Point -> a -> a
cell at = send ("\"cell\":" ++ point at)

text :: String -> Point -> a -> a
text said at = send ("\"text\":" ++ quote said ++ ",\"at\":" ++ point at)

-- Each name gets a curve.
number :: String -> Double -> a -> a
number name value = send ("\"numbers\":{" ++ quote name ++ ":" ++ show value ++ "}")

send :: String -> a -> a
send keys = trace ("@draw {" ++ keys ++ "}")

point :: Point -> String
point (x, y) = show [x, y]

quote :: String -> String
quote said = "\"" ++ concatMap escaped said ++ "\""
  where
    escaped letter
      | letter `elem` "\"\\" = ['\\', letter]
      | otherwise = [max ' ' letter]
